import { Client } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { unlessAborted } from '../net/abort.ts';
import { DAY } from '../runtime/clock.ts';
import type { Channel } from './channel.ts';
import { LimitFault, ProtocolFault } from './faults.ts';
import { MAX_PAGES, MAX_TOOLS } from './tools.ts';
import { ProbeTransport } from './transport.ts';

/** Looser than the client's own schema, which refuses a whole page for one odd tool. */
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** The channel has the real deadline. */
const UNHURRIED = { timeout: DAY };

/** How far a session got: nowhere, past `initialize`, or past the first page. */
export type Stage = 'connecting' | 'listing' | 'paging';

export type Listing = { rawTools: unknown[] } | { error: unknown; stage: Stage };

async function listPages(client: Client, onPage: () => void): Promise<unknown[]> {
  const rawTools: unknown[] = [];
  const cursors = new Set<string>();
  let params: { cursor: string } | undefined;
  while (cursors.size < MAX_PAGES) {
    const { tools, nextCursor } = await client.request(
      { method: 'tools/list', params },
      pageSchema,
      UNHURRIED,
    );
    onPage();
    if (rawTools.length + tools.length > MAX_TOOLS)
      throw new LimitFault(`the list has more than ${MAX_TOOLS} tools`);
    rawTools.push(...tools);
    if (!nextCursor) return rawTools;
    if (cursors.has(nextCursor)) throw new ProtocolFault('the server repeated a page cursor');
    cursors.add(nextCursor);
    params = { cursor: nextCursor };
  }
  throw new LimitFault(`the list has more than ${MAX_PAGES} pages`);
}

/** One whole session: `initialize`, every page of `tools/list`, and its end, whatever went before. */
export async function listTools(channel: Channel): Promise<Listing> {
  const client = new Client({ name: 'mcpop', version: '1' });
  let stage: Stage = 'connecting';
  try {
    await unlessAborted(client.connect(new ProbeTransport(channel), UNHURRIED), channel.signal);
    stage = 'listing';
    const pages = listPages(client, () => (stage = 'paging'));
    return { rawTools: await unlessAborted(pages, channel.signal) };
  } catch (error) {
    channel.stop(error);
    // Ends the requests that still wait, and their timers.
    await client.close();
    return { error, stage };
  } finally {
    await channel.endSession();
    channel.stop('the session is over');
  }
}
