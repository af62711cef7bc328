import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { conceal } from '../support/redact.ts';

/** The log of a command that keeps running: JSON lines on standard error. */
export function createLog(level: string): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination({ dest: process.stderr.fd, sync: true }),
  );
}

/** These are the process's own. Their names lack `MESHOPS_SECRET_`, so no manifest can ask for them. */
export function secretFromEnv(name: string): string | undefined {
  const value = process.env[name]?.trim();
  return value ? conceal(value) : undefined;
}
