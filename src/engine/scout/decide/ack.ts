import type { AckRule } from "../settings.ts";

const PHRASES = [
  "ok, okay, k, kk, yes, yep, yeah, yup, y, sure, right, alright, all right, fine, good, great, nice, cool, perfect",
  "got it, i see, understood, noted, agreed, sounds good, looks good, lgtm, thanks, thank you, thx, ty",
  "go, go on, go ahead, continue, proceed, do it, yes please, ok thanks, no, nope",
  "好, 好的, 好吧, 好啊, 好呀, 好嘞, 好了, 行, 行吧, 可以, 嗯, 嗯嗯, 哦, 对, 对的, 對, 是, 是的, 没错, 没问题, 沒問題, 收到",
  "明白, 明白了, 了解, 知道了, 懂了, 同意, 确认, 確認, 继续, 繼續, 继续吧, 谢谢, 謝謝, 多谢, 不用, 不用了",
  "はい, ええ, うん, いいえ, 了解です, 了解しました, りょうかい, わかった, 分かった, わかりました, 分かりました, 承知しました",
  "オッケー, オーケー, いいよ, いいね, いいです, 大丈夫, そうです, なるほど, どうぞ, 続けて, お願いします, ありがとう, ありがとうございます",
  "네, 넵, 네네, 예, 응, 그래, 그래요, 좋아, 좋아요, 좋습니다, 맞아, 맞아요, 알겠어, 알겠어요, 알겠습니다, 알았어, 오케이, ㅇㅇ, ㅇㅋ",
  "확인, 계속, 계속해, 고마워, 고마워요, 감사합니다, 아니, 아니요",
].flatMap((row) => row.split(", "));

const BUILT_IN = new Set(PHRASES.map((phrase) => clauses(phrase).join("")));

/** Whether the whole prompt only acknowledges, as "OK!" and "好的，谢谢" do. */
export function isAck(prompt: string, { maxAckLength, ackPhrases }: AckRule): boolean {
  const text = prompt.trim();
  // A character is at most two code units, so a long paste is ruled out before it is split.
  if (text.length > 2 * maxAckLength || Array.from(text.normalize()).length > maxAckLength) return false;
  const extra = ackPhrases.map((phrase) => clauses(phrase).join("") || phrase.trim());
  const known = (phrase: string): boolean => BUILT_IN.has(phrase) || extra.includes(phrase);
  const parts = clauses(text);
  return known(parts.join("") || text) || (parts.length > 0 && parts.every(known));
}

/** The stretches between punctuation, without letter case or spaces. */
function clauses(text: string): string[] {
  const folded = text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  return folded.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
}
