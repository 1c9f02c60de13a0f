import { Router } from 'express';
import type { Services } from '../services.ts';

export function apiRouter(_services: Services): Router {
  return Router();
}
