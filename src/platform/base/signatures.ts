import { createHmac, timingSafeEqual } from 'node:crypto';

export const sign = (secret: string, text: string): string => createHmac('sha256', secret).update(text).digest('hex');

export function isSigned(secret: string, text: string, signature: string): boolean {
  const [expected, given] = [Buffer.from(sign(secret, text)), Buffer.from(signature)];
  return expected.length === given.length && timingSafeEqual(expected, given);
}
