import { randomUUID } from 'node:crypto';

/** Frames, lines of source around each, local variables in each, and breadcrumbs: about 2, 8, 16 and 55 KB of JSON. */
export const SIZES = {
  small: { frames: 6, context: 0, vars: 0, breadcrumbs: 0 },
  typical: { frames: 9, context: 5, vars: 0, breadcrumbs: 8 },
  breadcrumbs: { frames: 9, context: 5, vars: 0, breadcrumbs: 100 },
  large: { frames: 24, context: 5, vars: 30, breadcrumbs: 40 },
};

const WORDS = 'ledger parcel tariff basket courier refund voucher depot pallet invoice quota route'.split(' ');
const word = (n) => WORDS[n % WORDS.length];
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const below = (limit) => Math.floor(Math.random() * limit);
const hex = () => randomUUID().replaceAll('-', '');
/** Digits are taken for noise when grouping, so a bug's name has none. */
const bugName = (bug) => bug.toString().replace(/\d/g, (digit) => 'ghjkmnpqrs'[digit]);
const sourceLine = (n) => `    ${word(n)} = ${word(n * 5)}.lookup(${word(n * 7)}_id, strict=True)`;

function frameOf(shape, depth, bug) {
  const own = depth >= shape.frames / 2;
  const module = `${own ? 'freight' : 'webkit.routing'}.${word(depth)}`;
  return {
    module,
    filename: `${module.replaceAll('.', '/')}.py`,
    function: depth === shape.frames - 1 ? `settle_${bugName(bug)}` : `load_${word(depth * 3)}`,
    lineno: 20 + depth * 7,
    in_app: own,
    ...(shape.context && {
      pre_context: times(shape.context, (n) => sourceLine(depth + n)),
      context_line: sourceLine(depth * 2),
      post_context: times(shape.context, (n) => sourceLine(depth * 3 + n)),
    }),
    ...(shape.vars && {
      vars: Object.fromEntries(
        times(shape.vars, (n) => [`${word(n)}_${n}`, `<${word(n + depth)} id=${below(1e6)} state='open'>`]),
      ),
    }),
  };
}

/** Returns a function that makes the n-th event. Every bug occurs once; after that a few bugs get most events. */
export function eventMaker({ size, issues: bugs, fixedMessage }) {
  const shape = SIZES[size];
  return (n) => {
    const bug = n < bugs ? n : Math.floor(bugs * Math.random() ** 6);
    const now = Date.now() / 1000;
    const frames = times(shape.frames, (depth) => frameOf(shape, depth, bug));
    const value = `no ${word(bug)} numbered ${fixedMessage ? 1 : n}`;
    return {
      event_id: hex(),
      timestamp: now,
      platform: 'python',
      release: `freight@4.${below(3)}.0`,
      environment: below(10) ? 'production' : 'staging',
      server_name: `app-${below(12)}`,
      transaction: `/${word(bug)}/{id}`,
      exception: { values: [{ type: 'LookupError', value, stacktrace: { frames } }] },
      user: { id: `${below(8000)}` },
      tags: { zone: `zone-${below(4)}`, tier: word(below(3)), request_id: hex() },
      request: {
        method: 'GET',
        url: `https://freight.example/${word(bug)}/${below(2000)}`,
        query_string: `page=${below(9)}&token=${hex()}`,
        headers: { Accept: 'application/json', Authorization: `Bearer ${hex()}`, Host: 'freight.example' },
      },
      contexts: {
        trace: { trace_id: hex(), span_id: hex().slice(16) },
        runtime: { name: 'CPython', version: '3.13.2' },
      },
      breadcrumbs: {
        values: times(shape.breadcrumbs, (step) => ({
          timestamp: now - step,
          category: 'query',
          message: `fetch ${word(step)} ${below(1e6)}`,
        })),
      },
      sdk: { name: 'errata.bench', version: '1.0.0' },
    };
  };
}
