import { Router } from 'express';
import type { Services } from '../services.ts';

export function uiRouter(_services: Services): Router {
  return Router();
}
