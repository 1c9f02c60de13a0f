import type { ApiRequest } from '../../api/request.ts';
import { ORGANIZATION, PROJECT } from '../../api/route.ts';

export const RELEASE_LISTS = [`${ORGANIZATION}/releases`, `${PROJECT}/releases`];

export const releasePaths = (rest = ''): string[] => RELEASE_LISTS.map((list) => `${list}/:version${rest}`);

export const releaseOf = (request: ApiRequest) => ({ within: request.projectRefs, version: request.param('version') });
