import { addDelivery, recordRepository } from '../../../src/features/github/queries.ts';

export async function examples({ errata: { db }, project: { slug: project, projectId } }) {
  const delivery = `to-${project}`;
  await addDelivery(db, { project_id: projectId, delivery_id: delivery, type: 'push', state: 'failed' });
  await recordRepository(db, projectId, `acme/${project}`, undefined);
  return {
    getGithubWebhook: { project },
    listGithubDeliveries: { project },
    retryGithubDelivery: { project, delivery },
  };
}
