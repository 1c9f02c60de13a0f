import type { VNode } from 'preact';
import { asText, cut } from '../../../core/event/text.ts';
import type { Json } from '../../../core/event/types.ts';
import { Fold } from '../../../ui/parts/basics.tsx';

const LONGEST_TEXT = 400;
const LONGEST_STRUCTURE = 140;

/** Long text, and a long object or list, is folded. */
function Value({ value }: { value: Json }): VNode {
  const text = asText(value);
  const isStructure = typeof value === 'object' && value !== null;
  if (text.length <= (isStructure ? LONGEST_STRUCTURE : LONGEST_TEXT)) return <>{text}</>;
  return (
    <details class="long">
      <summary>
        <span>{cut(text, LONGEST_STRUCTURE)}</span>
      </summary>
      {isStructure ? <Pairs of={value} /> : text}
    </details>
  );
}

const entriesOf = (data: object | undefined): [string, Json][] =>
  Object.entries(data ?? {}).filter(([, value]) => value !== undefined);

export const hasPairs = (data: object | undefined): boolean => entriesOf(data).length > 0;

/** The names and values of a part of an event. */
export function Pairs({ of }: { of: object | undefined }): VNode | null {
  if (!hasPairs(of)) return null;
  return (
    <dl class="pairs">
      {entriesOf(of).map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd>
            <Value value={value} />
          </dd>
        </>
      ))}
    </dl>
  );
}

export function FoldedPairs({ of, ...fold }: { title: string; of: object | undefined; open?: boolean }): VNode | null {
  return hasPairs(of) ? (
    <Fold {...fold}>
      <Pairs of={of} />
    </Fold>
  ) : null;
}
