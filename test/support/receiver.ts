import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { waitFor } from './wait.ts';

/** A webhook receiver on loopback. Each `hook(answer)` is a path of its own; `answer` gets the response and its number. */
export async function startReceiver() {
  const hooks = new Map();
  const server = createServer(async (request, response) => {
    const { requests, answer } = hooks.get(request.url);
    const body = await text(request);
    requests.push({ headers: request.headers, body, json: JSON.parse(body), at: Date.now() });
    answer(response, requests.length);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return {
    hook(answer = (response) => response.end()) {
      const path = `/${hooks.size}`;
      const requests = [];
      hooks.set(path, { requests, answer });
      const received = (count) => waitFor(() => requests.length >= count && requests, { what: `${count} requests` });
      return { url: `http://127.0.0.1:${server.address().port}${path}`, requests, received };
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
