import { hash } from 'node:crypto';

const FIRST_SLOTS = 1024;
/** Four words of digest, then the position plus one, so that zero is a free slot. */
const WORDS = 5;

/**
 * From keys to positions. It holds 128 bits of each key's SHA-256, outside the JavaScript heap: 40 MiB for a million
 * keys of any length, where a `Map` would take several times that.
 */
export class KeyIndex {
  #slots = new Int32Array(FIRST_SLOTS * WORDS);
  #size = 0;
  readonly #digest = new Int32Array(WORDS);

  find(key: string): number | undefined {
    return this.#positionAt(this.#slotOf(this.#digestOf(key)));
  }

  /** Gives the position that has the key already. If none does, this one takes it. */
  claim(key: string, position: number): number | undefined {
    const digest = this.#digestOf(key);
    const slot = this.#slotOf(digest);
    const holder = this.#positionAt(slot);
    if (holder !== undefined) return holder;
    digest[WORDS - 1] = position + 1;
    this.#slots.set(digest, slot);
    if (++this.#size * WORDS * 2 > this.#slots.length) this.#grow();
    return undefined;
  }

  #positionAt(slot: number): number | undefined {
    const stored = this.#slots[slot + WORDS - 1];
    return stored ? stored - 1 : undefined;
  }

  #digestOf(key: string): Int32Array {
    const bytes = hash('sha256', key, 'binary');
    for (let at = 0; at < 16; at++) this.#digest[at >> 2] = (Number(this.#digest[at >> 2]) << 8) | bytes.charCodeAt(at);
    return this.#digest;
  }

  /** The slot that holds the digest, or the free one where it belongs. */
  #slotOf(digest: Int32Array): number {
    const slots = this.#slots;
    const a = digest[0] ?? 0;
    const b = digest[1];
    const c = digest[2];
    const d = digest[3];
    for (let at = (a & (slots.length / WORDS - 1)) * WORDS; ; at = (at + WORDS) % slots.length) {
      if (!slots[at + WORDS - 1]) return at;
      if (slots[at] === a && slots[at + 1] === b && slots[at + 2] === c && slots[at + 3] === d) return at;
    }
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += WORDS) {
      if (!old[at + WORDS - 1]) continue;
      const entry = old.subarray(at, at + WORDS);
      this.#slots.set(entry, this.#slotOf(entry));
    }
  }
}
