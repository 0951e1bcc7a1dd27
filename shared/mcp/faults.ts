import type { Reply } from '../net/reply.ts';

/** A reply whose status is not a success. `body` is only its start. */
export class HttpFault extends Error {
  readonly reply: Reply;
  readonly status: number;
  readonly body: string;

  constructor(reply: Reply, body: string) {
    super(`HTTP ${reply.status}`);
    this.reply = reply;
    this.status = reply.status;
    this.body = body;
  }
}

/** The server went past one of our bounds. */
export class LimitFault extends Error {}

export class TimeoutFault extends Error {}

/** The server answered, but not as MCP has it. */
export class ProtocolFault extends Error {}

/** We have no token to probe with. */
export class TokenFault extends Error {}
