import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** An HTTP server on loopback, for what a healthy S3 server cannot show. `answer` gets the count of requests too. */
export async function startStandIn(answer) {
  const requests = [];
  const server = createServer((request, response) => answer(response, requests.push(request.resume()), request));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}
