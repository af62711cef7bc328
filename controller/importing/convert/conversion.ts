import type { Drafts } from '../drafts.ts';
import type { Input } from './input.ts';

export interface ConvertSettings {
  project: string;
  /** For the formats that know no beacons: the one that reaches their databases, and its own API. */
  beacon: string;
  beaconUrl?: string;
  databridgeDir?: string;
  databridgeConfig?: string;
}

/** Another tool's way of writing a config. */
export interface Format {
  name: string;
  /** By its outline alone, so that a config with mistakes is recognised and has them named. */
  recognises(value: unknown): boolean;
  draft(input: Input, drafts: Drafts, settings: ConvertSettings): void | Promise<void>;
}
