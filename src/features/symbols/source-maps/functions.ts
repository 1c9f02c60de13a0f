// A source map says where a call is, but not which function it is in. That is read from the code.
import { type ParserPlugin, parse } from '@babel/parser';
import { withoutQuery } from './urls.ts';

/** Lines count from 1 and columns from 0, as in a source map. */
export interface Position {
  line: number;
  column: number;
}

/** An identifier, and where it stands. */
export interface Word extends Position {
  text: string;
}

export interface FunctionSpan {
  start: Position;
  end: Position;
  name: Word | undefined;
  className: Word | undefined;
}

/** The little that is read of Babel's nodes. */
interface Node {
  type: string;
  loc: { start: Position; end: Position };
  name?: string;
  value?: unknown;
  computed?: boolean;
  id?: Node | null;
  key?: Node;
  left?: Node;
  property?: Node;
}

/** A syntax tree takes about fifty times the memory of its text. */
const MAX_CHARACTERS = 4 * 1024 * 1024;
const FUNCTION = /^(?:Function(?:Declaration|Expression)|ArrowFunctionExpression|(?:Object|Class|ClassPrivate)Method)$/;
const CLASS = /^Class(?:Declaration|Expression)$/;
const CLASS_MEMBER = /^Class\w*(?:Method|Property)$/;
const NAMING = /^(?:VariableDeclarator|Assignment(?:Expression|Pattern)|(?:Object|Class\w*)Property)$/;

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null && 'type' in value;
const plain = ({ line, column }: Position): Position => ({ line, column });

function wordOf(node: Node | null | undefined): Word | undefined {
  if (!node) return undefined;
  if (node.type === 'MemberExpression') return node.computed ? undefined : wordOf(node.property);
  const text = node.type === 'PrivateName' ? `#${node.id?.name}` : (node.name ?? node.value);
  return typeof text === 'string' ? { text, ...plain(node.loc.start) } : undefined;
}

const ownName = (node: Node): Word | undefined =>
  node.computed ? undefined : wordOf(node.id ?? node.key ?? node.left);

/** As engines do it: its own name, or else that of what it is assigned to. */
const nameOf = (node: Node, parent: Node): Word | undefined =>
  ownName(node) ?? (NAMING.test(parent.type) ? ownName(parent) : undefined);

function pluginsFor(path: string): ParserPlugin[] | undefined {
  const extension = /\.(\w+)$/.exec(withoutQuery(path))?.[1] ?? 'js';
  const common: ParserPlugin[] = ['decorators-legacy', 'decoratorAutoAccessors'];
  if (/^[cm]?ts$/.test(extension)) return [...common, 'typescript'];
  if (extension === 'tsx') return [...common, 'typescript', 'jsx'];
  return /^(?:[cm]?js|jsx|(?:js)?bundle)$/.test(extension) ? [...common, 'flow', 'jsx'] : undefined;
}

function parseProgram(code: string, path: string): unknown {
  const plugins = pluginsFor(path);
  if (!plugins || code.length > MAX_CHARACTERS) return undefined;
  try {
    return parse(code, { plugins, sourceType: 'unambiguous', errorRecovery: true, attachComment: false }).program;
  } catch {
    return undefined;
  }
}

/** Every function of the code, each before those inside it. Undefined for code that cannot be parsed. */
export function findFunctions(code: string, path: string): FunctionSpan[] | undefined {
  const program = parseProgram(code, path);
  if (!isNode(program)) return undefined;
  const spans: FunctionSpan[] = [];
  const pending: [node: Node, parent: Node, className: Word | undefined][] = [[program, program, undefined]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, parent, outerClass] = next;
    if (FUNCTION.test(node.type)) {
      const isMember = CLASS_MEMBER.test(node.type) || CLASS_MEMBER.test(parent.type);
      const [start, end] = [plain(node.loc.start), plain(node.loc.end)];
      spans.push({ start, end, name: nameOf(node, parent), className: isMember ? outerClass : undefined });
    }
    const className = CLASS.test(node.type) ? nameOf(node, parent) : outerClass;
    for (const child of Object.values(node).flat()) if (isNode(child)) pending.push([child, node, className]);
  }
  return spans;
}

const compare = (a: Position, b: Position): number => a.line - b.line || a.column - b.column;

/** The name of the innermost function around a position, or undefined outside any. `spell` may translate a word. */
export function functionAt(
  spans: FunctionSpan[],
  position: Position,
  spell = (word: Word): string => word.text,
): string | undefined {
  const span = spans.findLast(({ start, end }) => compare(start, position) <= 0 && compare(position, end) < 0);
  if (!span?.name) return span && '<anonymous>';
  if (!span.className) return spell(span.name);
  return span.name.text === 'constructor'
    ? `new ${spell(span.className)}`
    : `${spell(span.className)}.${spell(span.name)}`;
}
