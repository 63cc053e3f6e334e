// The promises that every flow's requests must keep, and those requests as a transcript.
import { type Driver, sum } from "./driver.ts";
import { type Findings, PROMISES } from "./findings.ts";
import { type Exchange, PRICES } from "./target.ts";

/** A request ends in the tokens that open the reply, which the next one need not repeat. */
const REPLY_OPENING_TOKENS = 5;

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map(({ text }) => text).join("\n\n") : (content ?? "");
const isSideQuestion = ({ request }: Exchange) =>
  request.messages.some((message) => message.role === "user" && /^(qq|qqro|btw): /m.test(textOf(message)));
const opening = ({ model, request }: Exchange) => model + textOf(request.messages[1]);

export async function checkExchanges(pi: Driver, { promise }: Findings) {
  const exchanges = pi.exchanges();
  for (const { rejection } of exchanges) promise(PROMISES.accepted, !rejection, rejection ?? "");
  promise(PROMISES.noErrors, pi.errors().length === 0, pi.errors().join("\n"));
  const answered = exchanges.filter(({ tokens }) => tokens);
  if (!exchanges[0]?.request) {
    // A provider may cache nothing of so short a conversation, so only a hit says anything.
    if (answered.some(({ tokens }) => tokens!.cached > 0)) promise(PROMISES.cached, true, "");
    return;
  }

  for (const [index, exchange] of answered.entries()) {
    const continues = (earlier: Exchange) => opening(earlier) === opening(exchange) && !isSideQuestion(earlier);
    const before = answered.slice(0, index).findLast(continues)?.tokens;
    // Each of scout's requests and each audit starts afresh.
    const restarts = exchange.model !== "main" && exchange.request.messages.length === 2;
    if (!before || restarts) continue;
    const [reused, known] = [exchange.tokens!.cached, before.cached + before.fresh];
    const problem = `request ${exchanges.indexOf(exchange) + 1} reused ${reused} of ${known} tokens`;
    // The server may take a side question before the request that it was asked during, which then reuses it.
    const shared = isSideQuestion(exchange) ? Math.max(reused, before.cached) : reused;
    promise(PROMISES.cached, shared >= known - REPLY_OPENING_TOKENS, problem);
  }

  const bill = sum(answered.map(price));
  const counted = await pi.cost();
  promise(
    PROMISES.costs,
    Math.abs(bill - counted) < 1e-9,
    `the server's figures come to $${bill}, Pi's to $${counted}`,
  );
}

function price({ model, tokens }: Exchange) {
  const { input, cacheRead, output } = PRICES[model];
  return (tokens!.fresh * input + tokens!.cached * cacheRead + tokens!.output * output) / 1e6;
}

/** Each request's newest messages and its reply, and then what the user was told. */
export function transcript(pi: Driver) {
  const reported = pi.events("message_end").map(({ message }) => message);
  const requests = pi.exchanges().map(({ model, request, reply, rejection, tokens }, index) => {
    const messages: any[] = request?.messages ?? reported.slice(0, reported.indexOf(pi.responses()[index]));
    const since = messages.findLastIndex((message) => message.role === "assistant");
    const sent = messages
      .slice(since + 1)
      .flatMap((message) => (message.role === "system" ? [] : `[${message.role}] ${textOf(message)}`));
    const heading = `## ${index + 1}. ${model} ${JSON.stringify(tokens ?? "broken off")}`;
    return [heading, ...sent, `[reply] ${rejection ?? reply ?? ""}`].join("\n");
  });
  return [...requests, "## Notices", ...pi.notices(), ""].join("\n\n");
}
