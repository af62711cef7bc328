import { z } from 'zod';
import { DURATION } from './duration.ts';

export const duration = z.string().regex(DURATION, 'must be a duration, such as 90s, 10m, 2h or 1d');
