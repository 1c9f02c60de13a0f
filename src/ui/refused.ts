import { UserError } from '../base/errors.ts';

/** A mistake that has an HTTP status of its own. */
export class Refused extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
