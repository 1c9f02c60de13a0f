import { createTransport } from 'nodemailer';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { messageOf } from '../../../platform/base/errors.ts';
import { wordsOf } from '../message.ts';
import type { Send } from '../send.ts';

/** An SMTP reply of 500 or more is a refusal for good. */
const isRefusal = (error: unknown): boolean =>
  error instanceof Error && 'responseCode' in error && Number(error.responseCode) >= 500;

export const send: Send = async ({ target }, message, { smtpUrl, mailFrom }, timeoutMs) => {
  if (!smtpUrl) return { sent: false, result: 'ERRATA_SMTP_URL is not set where this alert is sent from' };
  const { headline, details, url } = wordsOf(message);
  const { hostname } = new URL(message.server);
  const domain = /^[a-z\d.-]*[a-z]$/.test(hostname) ? hostname : 'localhost';
  const paragraphs = [h('strong', null, headline), ...details, h('a', { href: url }, 'Open in Errata')];
  const transport = createTransport({
    url: smtpUrl,
    dnsTimeout: timeoutMs,
    connectionTimeout: timeoutMs,
    greetingTimeout: timeoutMs,
    socketTimeout: timeoutMs,
  });
  try {
    const { response, rejected } = await transport.sendMail({
      from: mailFrom ?? `Errata <errata@${domain}>`,
      to: target,
      // A mail program would decode `=?charset?...?=` in an event's title.
      subject: headline.replaceAll('=?', '=\u2060?'),
      messageId: `<${message.id}@${domain}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
      text: `${[headline, ...details, url].join('\n\n')}\n`,
      html: paragraphs.map((content) => renderToString(h('p', null, content))).join('\n'),
    });
    return {
      sent: true,
      result: rejected?.length ? `Refused for ${rejected.join(', ')}; otherwise ${response}` : `${response}`,
    };
  } catch (error) {
    return { sent: false, result: messageOf(error), final: isRefusal(error) };
  }
};
