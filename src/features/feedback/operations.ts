import { z } from 'zod';
import type { Json } from '../../core/event/types.ts';
import { readUserReport } from '../../core/protocol/reports.ts';
import { scrubReport } from '../../ingest/screen.ts';
import { now } from '../../platform/base/clock.ts';
import { HttpError } from '../../platform/base/http-error.ts';
import { paging, Ref } from '../../platform/operations/input.ts';
import { operation } from '../../platform/operations/operation.ts';
import { requireProject } from '../projects/index.ts';
import { addReport, listReports, readReport } from './queries.ts';

/** A project's reports, or those about one of its issues, newest first. */
export const listUserReports = operation({
  permission: 'issues:read',
  input: { projectId: z.int(), issueId: z.int().optional(), ...paging(50) },
  run: ({ db }, { projectId, issueId, limit, offset }) =>
    listReports(db, projectId, issueId).limit(limit).offset(offset),
});

/** `report` has any of the shapes that SDKs send. Sending the same one again changes nothing. */
export const addUserReport = operation({
  permission: 'issues:write',
  input: { project: Ref, report: z.custom<Json>() },
  async run({ db }, input) {
    const { id, settings } = await requireProject(db, input.project);
    const report = scrubReport(settings, readUserReport(input.report));
    await addReport(db, id, { ...report, receivedAt: now() });
    const stored = await readReport(db, id, report.id);
    if (stored.comments !== report.comments)
      throw new HttpError(409, 'duplicate', 'That event already has other feedback');
    return stored;
  },
});
