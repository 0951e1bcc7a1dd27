import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { listen, shutDown } from '../../sandbox/http/listen.ts';

/**
 * Stands for servers on other machines. It answers as the SDK's server does, with an event stream for each
 * request, and takes far less of the cores that it shares with what is being measured.
 */
export async function startLightServer({ tools }) {
  const counts = { toolLists: 0 };
  let isHanging = false;
  const http = createServer(async (request, response) => {
    if (isHanging) return;
    if (request.method !== 'POST' || !request.url.endsWith('/mcp')) return void response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return void response.writeHead(202).end();
    if (method === 'tools/list') counts.toolLists++;
    const greeting = {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'bench', version: '1' },
    };
    const reply = JSON.stringify({
      jsonrpc: '2.0',
      id,
      result: method === 'initialize' ? greeting : { tools },
    });
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(`event: message\ndata: ${reply}\n\n`);
  });
  const origin = `http://127.0.0.1:${await listen(http)}`;
  return {
    origin,
    url: `${origin}/mcp`,
    counts,
    setTools: (next) => (tools = next),
    hang: (on) => (isHanging = on),
    close: () => shutDown(http),
  };
}

/** Google's side of a reload. With the SDK's client, a hundred at once queue for half a second on the sandbox's one thread. */
export async function listLightly(url) {
  const asked = send(url, { method: 'POST' }).end(
    JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  );
  const [reply] = await once(asked, 'response');
  return JSON.parse(/^data: (.*)$/m.exec(await text(reply))[1]).result.tools;
}
