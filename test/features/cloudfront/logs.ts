export const FIELDS = `date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer)
  cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken
  x-forwarded-for ssl-protocol ssl-cipher x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields
  c-port time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len sc-range-start sc-range-end`.split(
  /\s+/,
);

const USUAL = {
  date: '2019-03-04',
  time: '05:06:07',
  'x-edge-location': 'FRA56-P4',
  'sc-bytes': '812',
  'c-ip': '192.0.2.10',
  'cs-method': 'GET',
  'cs(Host)': 'd1example.cloudfront.net',
  'cs-uri-stem': '/cart',
  'sc-status': '502',
  'cs(User-Agent)': 'Mozilla/5.0%20(X11;%20Linux%20x86_64)',
  'x-edge-result-type': 'Error',
  'x-host-header': 'shop.example.com',
  'cs-protocol': 'https',
  'time-taken': '0.250',
};

/** A line of a CloudFront standard log. */
export function row(requestId, values = {}, fields = FIELDS) {
  const all = { ...USUAL, 'x-edge-request-id': requestId, ...values };
  return fields.map((name) => all[name] ?? '-').join('\t');
}

export const log = (rows, fields = FIELDS) =>
  `${['#Version: 1.0', `#Fields: ${fields.join(' ')}`, ...rows].join('\n')}\n`;

export const QUERY_LOG = log([
  row('one', { 'cs-uri-query': 'foo=123&bar=abc&baz=456', 'sc-status': '200' }),
  row('two', { 'cs-uri-query': 'bar=abc', 'sc-status': '404' }),
  row('three'),
]);

/** The last three cells of each row of a CSV export. */
export const endings = (csv) =>
  csv
    .trimEnd()
    .split('\n')
    .slice(1)
    .map((line) => line.split(',').slice(-3).join());
