import { NotFoundError } from '../base/errors.ts';
import { summarizeTags, type TagSummary } from '../db/tags.ts';
import { tagName } from '../ui/format.ts';
import { issueOf, issuePaths } from './issues.ts';
import { paged } from './paging.ts';
import { type Call, type Route, route } from './route.ts';

const TOP_VALUES = 10;

const valuesJson = ({ key, top }: TagSummary): object[] =>
  top.map(({ value, times_seen, first_seen, last_seen }) => ({
    key: tagName(key),
    name: value,
    value,
    count: times_seen,
    firstSeen: first_seen,
    lastSeen: last_seen,
  }));

const tagJson = (tag: TagSummary): object => ({
  key: tagName(tag.key),
  name: tagName(tag.key),
  totalValues: tag.total,
  uniqueValues: tag.distinct,
  topValues: valuesJson(tag),
});

const tagsOf = async (call: Call, values: number): Promise<TagSummary[]> =>
  summarizeTags(call.db, (await issueOf(call)).id, values);

async function tagOf(call: Call, values: number): Promise<TagSummary> {
  const tag = (await tagsOf(call, values)).find(({ key }) => tagName(key) === tagName(call.param('key')));
  if (!tag) throw new NotFoundError(`The issue has no tag "${call.param('key')}"`);
  return tag;
}

export const tagRoutes: Route[] = [
  route('get', issuePaths('/tags'), ['read'], async (call) => (await tagsOf(call, TOP_VALUES)).map(tagJson)),
  route('get', issuePaths('/tags/:key'), ['read'], async (call) => tagJson(await tagOf(call, TOP_VALUES))),
  route('get', issuePaths('/tags/:key/values'), ['read'], (call) =>
    paged(call, async ({ limit, offset }) => valuesJson(await tagOf(call, offset + limit)).slice(offset)),
  ),
].flat();
