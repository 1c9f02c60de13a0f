import { Router } from 'express';
import type { Services } from '../../services.ts';

export function githubRouter(_services: Services): Router {
  return Router();
}
