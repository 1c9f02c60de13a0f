import { wordsOf } from '../message.ts';
import type { Send } from '../send.ts';
import { post } from './http.ts';

/** Slack refuses a text object that is longer. */
const MAX_TEXT_LENGTH = 3000;

/** Without these three, no text can form a mention or a link with a label. */
const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Slack has no escape for `*`, `_` and backticks, so an event's text goes where they mean nothing. */
const plainSection = (text: string): object => ({
  type: 'section',
  text: {
    type: 'plain_text',
    text: escaped(text).slice(0, MAX_TEXT_LENGTH).replace(/&\w*$/, '').toWellFormed(),
    emoji: false,
  },
});

export const send: Send = ({ target }, message, config, timeoutMs) => {
  const { headline, details, url } = wordsOf(message);
  const link = { type: 'section', text: { type: 'mrkdwn', text: `<${escaped(url)}|Open in Errata>`, verbatim: true } };
  const body = JSON.stringify({
    // What a notification shows.
    text: escaped(headline),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [...[headline, details.join('\n')].filter(Boolean).map(plainSection), link],
  });
  const headers = { 'Content-Type': 'application/json; charset=utf-8' };
  return post(target, { body, headers, allowed: config.alertAllow, timeoutMs });
};
