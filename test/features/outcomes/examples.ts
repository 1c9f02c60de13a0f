import { lastSteps } from '../../../src/platform/base/period.ts';

export const examples = ({ project: { projectId } }) => ({
  sumOutcomes: [{}, { projectId }],
  countOutcomes: { projectId, period: lastSteps(24, 3_600_000) },
});
