export const examples = ({ project, eventId }) => ({
  exportEvents: [
    { project: project.slug, queryParams: 'foo' },
    { project: project.projectId, format: 'jsonl', query: eventId },
  ],
});
