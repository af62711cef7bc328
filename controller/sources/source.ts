export interface SourceFile {
  /** As a user would look for it: relative to the working directory, or to the root of the repository. */
  path: string;
  bytes: Uint8Array;
}

/** The manifest files as they stood at one moment, sorted by path. */
export interface Revision {
  /** A commit id, or a digest of the files. */
  id: string;
  files: readonly SourceFile[];
}

export interface ManifestSource {
  /** Names the source to a user. Holds no credential. */
  name: string;
  /** The current revision, whole. Rejects, and never gives a part or a mix of two. */
  read(): Promise<Revision>;
  /** Present where revisions are deliberate and kept, as commits are. */
  history?: History;
  /** Calls `wake` when the source may have changed, until `close`. Resolves once it is watching. */
  watch?(wake: () => void): Promise<void>;
  close(): Promise<void>;
}

export interface History {
  /** The acceptable revisions that came before the current one, newest first; a bounded number of them. */
  earlier(): AsyncIterable<Revision>;
  /** One revision by its id. Rejects when it is gone, or is not acceptable. */
  recall(id: string): Promise<Revision>;
}
