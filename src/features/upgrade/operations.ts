import { oldTables } from '../../platform/db/upgrade.ts';
import { operation } from '../../platform/operations/operation.ts';

/** The latest day whose events are not all upgraded yet, if there is one. */
export const getDayBeingUpgraded = operation({
  permission: 'account',
  input: {},
  run: async ({ db }) => (await oldTables(db))[0]?.date.replace(/(....)(..)(..)/, '$1-$2-$3'),
});
