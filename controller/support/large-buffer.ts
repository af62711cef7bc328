/// <reference lib="es2024.arraybuffer" />

/**
 * A resizable buffer, as that does not come from malloc. Once glibc has freed a block of some megabytes, it holds on to
 * that much more of all later ones: 10 to 20 MiB in a controller.
 */
export function largeBuffer(size: number): Buffer {
  return Buffer.from(new ArrayBuffer(size, { maxByteLength: size }));
}
