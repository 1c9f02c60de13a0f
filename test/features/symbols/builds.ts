import { createHash } from 'node:crypto';
import { runInNewContext } from 'node:vm';
import { transformSync } from 'esbuild';
import { ZipFile } from 'yazl';
import { newId } from '../../support/events.ts';

export const CART = `class Cart {
  items: string[] = [];
  total(): number {
    return this.items.length + applyDiscount(null);
  }
}

function applyDiscount(coupon: { rate: number } | null): number {
  throw new TypeError('no coupon ' + coupon);
}

const checkout = () => {
  [1].forEach(() => {
    new Cart().total();
  });
};

checkout();
`;

/** The functions and lines of the stack that CART throws, outermost first. */
export const CART_STACK = [
  [undefined, 18],
  ['checkout', 13],
  ['<anonymous>', 14],
  ['Cart.total', 4],
  ['applyDiscount', 9],
];

export const URL = 'https://shop.example.com/static/app.js';

export const minify = (source = CART, options = {}) =>
  transformSync(source, {
    loader: 'ts',
    minify: true,
    format: 'esm',
    sourcemap: 'external',
    sourcefile: '../src/cart.ts',
    ...options,
  });

/** Runs the code, and returns the event that an SDK would send for its error. */
export function crash(code, { url = URL, debugId, ...fields } = {}) {
  let stack;
  try {
    runInNewContext(code, {}, { filename: url, displayErrors: false });
  } catch (error) {
    stack = error.stack;
  }
  const frames = [...stack.matchAll(/^ +at (?:(\S+) \()?(\S+):(\d+):(\d+)\)?$/gm)]
    .filter(([, , file]) => file === url)
    .map(([, name, filename, line, column]) => ({
      function: name,
      filename,
      lineno: +line,
      colno: +column,
      in_app: true,
    }));
  return {
    event_id: newId(),
    platform: 'javascript',
    exception: { values: [{ type: 'TypeError', value: 'no coupon', stacktrace: { frames: frames.reverse() } }] },
    debug_meta: debugId && { images: [{ type: 'sourcemap', code_file: url, debug_id: debugId }] },
    ...fields,
  };
}

export const framesOf = (event) => event.exception.values[0].stacktrace.frames;
export const callsOf = (event) => framesOf(event).map((frame) => [frame.function, frame.lineno]);

export async function storedEvent(errata, project, event) {
  await project.store(event);
  return (await errata.query('SELECT data FROM events WHERE event_id = $1', [event.event_id]))[0].data;
}

export const sha1 = (bytes) => createHash('sha1').update(bytes).digest('hex');

export async function zip(entries) {
  const file = new ZipFile();
  for (const [name, content] of entries) file.addBuffer(Buffer.from(content), name, { mtime: new Date(2020, 0) });
  file.end();
  return Buffer.concat(await file.outputStream.toArray());
}

/** `files` leads from each URL to its content. */
export function bundleOf(files, debugId) {
  const listed = Object.keys(files).map((url, index) => [
    `files/${index}`,
    { url, headers: debugId && { 'debug-id': debugId } },
  ]);
  return zip([
    ['manifest.json', JSON.stringify({ files: Object.fromEntries(listed) })],
    ...Object.values(files).map((content, index) => [`files/${index}`, content]),
  ]);
}

export function sendChunk(api, content, { name = sha1(content), field = 'file' } = {}) {
  const form = new FormData();
  form.append(field, new Blob([content]), name);
  return api.post('/organizations/default/chunk-upload/', form);
}

export async function assemble(api, chunks, fields) {
  const body = { checksum: sha1(Buffer.concat(chunks)), chunks: chunks.map(sha1), ...fields };
  return (await api.post('/organizations/default/artifactbundle/assemble/', body)).body;
}

export async function upload(api, project, files, { debugId, ...fields } = {}) {
  const bundle = await bundleOf(files, debugId);
  await sendChunk(api, bundle);
  const { state, detail } = await assemble(api, [bundle], { projects: [project.slug], ...fields });
  if (state !== 'ok') throw new Error(detail);
}
