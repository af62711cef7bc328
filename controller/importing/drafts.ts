import type { z } from 'zod';
import { check } from '../manifests/check.ts';
import type { Position } from '../manifests/located-diagnostic.ts';
import type { NewManifest } from '../manifests/write.ts';
import { slugOf, type ResourceId } from '../mesh/names.ts';
import { formatPath, type Diagnostic } from '../support/diagnostic.ts';

/** What a manifest or a note is about, in the words of the system that it comes from. */
export interface Origin extends Partial<Position> {
  subject: string;
}

/** `left out`: it has no manifest. `changed`: its manifest differs from it. `to do`: a person has to finish it. */
export type Level = 'left out' | 'changed' | 'to do';

export interface Note extends Origin {
  level: Level;
  message: string;
}

/** Says something about the manifest that is being drafted. */
export type Remark = (message: string, level?: Level) => void;

/** A manifest whose text is still plain: it is escaped when it is written. */
export interface Draft {
  manifest: NewManifest;
  origin: Origin;
  notes: Note[];
}

/** Thrown while drafting, for what no manifest can say. */
export class Inexpressible extends Error {}

/** The manifests of an import so far, and what it has to say about all else. */
export class Drafts {
  readonly kept = new Map<ResourceId, Draft>();
  readonly notes: Note[] = [];
  readonly #taken = new Set<ResourceId>();

  /** A valid name that is close to `wish`, and that no other resource of the kind has been given. */
  name(kind: string, wish: string): string {
    const base = nameFrom(wish, kind.toLowerCase());
    let name = base;
    for (let n = 2; this.#taken.has(`${kind}/${name}`); n++) name = `${base}-${n}`;
    this.#taken.add(`${kind}/${name}`);
    return name;
  }

  /** Keeps the manifest that `make` gives, or notes why it gave none. */
  add(origin: Origin, make: (remark: Remark) => NewManifest): Draft | undefined {
    const notes: Note[] = [];
    const remark: Remark = (message, level = 'changed') => void notes.push({ ...origin, level, message });
    const draft = this.attempt(origin, () => ({ manifest: make(remark), origin, notes }));
    if (draft) this.kept.set(idOf(draft.manifest), draft);
    return draft;
  }

  /** Gives undefined, and notes why, when the work turns out to be `Inexpressible`. */
  attempt<T>(origin: Origin, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Inexpressible)) throw error;
      this.note(origin, error.message);
      return undefined;
    }
  }

  note(origin: Origin, message: string, level: Level = 'left out'): void {
    this.notes.push({ ...origin, level, message });
  }

  leaveOut(id: ResourceId, reason: string): void {
    const draft = this.kept.get(id);
    if (draft) this.note(draft.origin, reason);
    this.kept.delete(id);
  }
}

export function idOf({ kind, metadata }: NewManifest): ResourceId {
  return `${kind}/${metadata.name}`;
}

/** Fit for a resource, a Project and a file. */
export function nameFrom(text: string, otherwise: string): string {
  return slugOf(text).slice(0, 58).replace(/-$/, '') || otherwise;
}

export function describeDiagnostics(diagnostics: readonly Diagnostic[]): string {
  return diagnostics.map(({ path, message }) => (path.length ? `${formatPath(path)}: ${message}` : message)).join('; ');
}

/** The value in the shape of the schema. One that does not fit is `Inexpressible`. */
export function shaped<T>(schema: z.ZodType<T>, value: unknown): T {
  const checked = check(schema, value, []);
  if (checked.diagnostics) throw new Inexpressible(describeDiagnostics(checked.diagnostics));
  return checked.value;
}
