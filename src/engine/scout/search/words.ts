import { stemmer } from "stemmer";

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did do
  does doing don each for from had has have having he her here him his how i if in into is it its just let ll m me
  might more most much must my no nor not now of on once only or other our out over own please re s same she should
  so some such t than that the their them then there these they this those through to too until up us ve very was we
  were what when where which while who why will with would you your
  的 了 吗 呢 吧 啊 我 我们 你 它 他 这 那 这个 那个 这些 一个 一下 个 是 在 和 与 或 把 被 给 让 请 帮 就 都 也 还 很 有 要 能 什么 怎么
  为什么 为何 如何 怎样 怎么样 哪 哪些 哪个 哪里 可以 我的 我要 我想 你的 帮我 帮忙 它们 他们 这里 那里 这样 那样 那些 这种 一些 一点 一遍 一次 一份 一套
  是不是 不是 是否 有没有 没有 还是 还有 或者 以及 并 并且 但 但是 而 因为 所以 如果 然后 已经 应该 再 又 才 只 太 得 地 着 过 对 从 到 为 将 会 想 该
  里 中 上 下 不 没 一 来 去`.split(/\s+/),
);

/** Everyday English and Chinese, and the plainest words for editing code. They help to rank skills, but name no subject. */
const EVERYDAY_STEMS = new Set(
  `able actually add ago almost already always another answer anything around ask away back bad become begin believe
  best better big bit bring call change clear close code come continue copy create day delete different done early
  easy edit either else end enough even ever every everything example fact far feel few file find fine first fix
  folder follow full function get give go going good got great half hand happen hard hear help high hold home hope
  hour idea important instead keep kind know large last late later lead learn least leave left less life like line
  list little live long look lot low made main make man many may maybe mean mind minute month move name need never
  new next nice nothing number often ok okay old one open order part people place point possible problem put
  question quite rather read real really reason remember remove rename replace rest right run said say second see
  seem set short show side small something soon sort start stay still stop stuff sure take talk tell thank thing
  think three time today together total try turn two understand update use usually variable wait want way week well
  whole without word work world write wrong year yes yet
  继续 刚才 现在 今天 别的 另一个 同样 一样 地方 东西 时候 问题 文件 目录 函数 变量 参数 代码 名字 改动 修改 删掉 删除 添加 返回 执行 运行 看看 知道 觉得
  需要 可能 不对 多少 下面 上面 两个 第二 谢谢 使用 开始 完成 之前 之后 所有 真的 好的`
    .split(/\s+/)
    .map(stemmer),
);

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const CAMEL_JOINT = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Anything longer is a hash or encoded data. */
const LONGEST_WORD = 40;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** The search terms of a text, in order: stemmed words, without the commonest English and Chinese ones. `seen` saves repeats. */
export function terms(text: string, seen = new Map<string, string[]>()): string[] {
  const found: string[] = [];
  for (const run of text.normalize("NFKC").match(WORD) ?? []) {
    const stems =
      seen.get(run) ??
      wordsIn(run)
        .map((word) => word.toLowerCase())
        .filter((word) => word.length <= LONGEST_WORD && !STOP_WORDS.has(word))
        .map(stemmer);
    seen.set(run, stems);
    found.push(...stems);
  }
  return found;
}

/** Whether a search term could turn up in talk about anything, as a small number or one Chinese character could. */
export function isEveryday(term: string): boolean {
  return EVERYDAY_STEMS.has(term) || /^\d{1,2}$/.test(term) || isCharacter(term);
}

/** Whether a term is one Chinese character, which is mostly a part of a word. */
export function isCharacter(term: string): boolean {
  return /^\p{sc=Han}$/u.test(term);
}

export function isCommonEnglish(word: string): boolean {
  return STOP_WORDS.has(word) || EVERYDAY_STEMS.has(stemmer(word));
}

/** The words of `text` that give these terms, as they were written. */
export function wordsFor(wanted: readonly string[], text: string): string[] {
  const words = [...new Set(text.normalize("NFKC").match(WORD))].flatMap(wordsIn);
  return wanted.map(
    (term) => words.find((word) => word[0]?.toLowerCase() === term[0] && stemmer(word) === term) ?? term,
  );
}

/** "GitHub" is both one word and two. Chinese, Japanese and Thai put no spaces between theirs. */
function wordsIn(run: string): string[] {
  if (UNSPACED.test(run)) return Array.from(segmenter.segment(run), ({ segment }) => withCharacters(segment)).flat();
  return CAMEL_JOINT.test(run) ? [run, ...run.split(CAMEL_JOINT)] : [run];
}

/** Chinese words for one thing tend to share a character. */
function withCharacters(word: string): string[] {
  return /^\p{sc=Han}{2,}$/u.test(word) && !STOP_WORDS.has(word) ? [word, ...Array.from(word)] : [word];
}
