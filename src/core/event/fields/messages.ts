import { isObject } from '../../protocol/json.ts';
import { formatMessage, MAX_MESSAGE } from '../format-message.ts';
import type { Breadcrumb, CspReport, LogEntry } from '../types.ts';
import { anyText, bag, bounded, count, invalid, type Reader, record, text } from './readers.ts';
import { time } from './time.ts';

const message = anyText(MAX_MESSAGE);
const word = text(256);
const uri = text(2048);

const logFields = record<LogEntry>('logentry', { message, formatted: message, params: bounded });

/** Text, or `{message, params, formatted}`. Any other value is kept as its JSON. */
export const logParts: Reader<Partial<LogEntry>> = (value, errors, name) => {
  const isEntry = isObject(value) && ('message' in value || 'formatted' in value || Object.keys(value).length === 0);
  return isEntry ? logFields(value, errors, name) : { formatted: message(value, errors, name) };
};

/** Joins `logentry` and the older top-level `message`, in which raven clients put the formatted text. */
export function logEntry(entry?: Partial<LogEntry>, legacy?: Partial<LogEntry>): LogEntry | undefined {
  const { message, params, formatted: own } = (entry?.message ?? entry?.formatted) ? { ...entry } : { ...legacy };
  const sent = own ?? (legacy?.formatted === message ? undefined : legacy?.formatted);
  const formatted = sent ?? ((message && params !== undefined && formatMessage(message, params)) || message);
  return formatted === undefined ? undefined : { message, params, formatted };
}

export const breadcrumb = record<Breadcrumb>('breadcrumb', {
  timestamp: time,
  type: word,
  category: word,
  level: word,
  message,
  data: bag,
});

const cspFields = record<CspReport>(
  'csp',
  {
    effective_directive: word,
    violated_directive: uri,
    blocked_uri: uri,
    document_uri: uri,
    referrer: uri,
    original_policy: message,
    disposition: word,
    source_file: uri,
    line_number: count,
    column_number: count,
    status_code: count,
    script_sample: uri,
  },
  {
    'effective-directive': 'effective_directive',
    effectiveDirective: 'effective_directive',
    'violated-directive': 'violated_directive',
    violatedDirective: 'violated_directive',
    'blocked-uri': 'blocked_uri',
    blockedURL: 'blocked_uri',
    'document-uri': 'document_uri',
    documentURL: 'document_uri',
    'original-policy': 'original_policy',
    originalPolicy: 'original_policy',
    'source-file': 'source_file',
    sourceFile: 'source_file',
    'line-number': 'line_number',
    lineNumber: 'line_number',
    'column-number': 'column_number',
    columnNumber: 'column_number',
    'status-code': 'status_code',
    statusCode: 'status_code',
    'script-sample': 'script_sample',
    sample: 'script_sample',
  },
);

export const csp: Reader<CspReport> = (value, errors, name) => {
  const report = cspFields(value, errors, name);
  if (!report) return undefined;
  // Older browsers send only the violated directive, with its sources.
  const directive = report.effective_directive ?? /[\w-]{1,64}/.exec(report.violated_directive ?? '')?.[0];
  return { ...report, effective_directive: directive ?? invalid(errors, name, 'a directive') ?? 'unknown' };
};
