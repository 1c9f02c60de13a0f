type Parameters = Record<string, string | number | undefined>;

/** Empty parameters are left out. */
export function withQuery(path: string, parameters: Parameters): string {
  const query = new URLSearchParams(
    Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])),
  );
  return query.size > 0 ? `${path}?${query}` : path;
}
