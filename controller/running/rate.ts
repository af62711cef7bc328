const WINDOW_MS = 10_000;
const SHORTEST_SPAN_MS = 300;

/** The recent speed of a count that grows. */
export class Rate {
  #subject: string | undefined;
  #samples: { done: number; at: number }[] = [];

  /** Gives it in rows a second, once there is enough to tell. It begins anew with another `subject`, or a lower count. */
  observe(subject: string, done: number, at: number): number | undefined {
    if (subject !== this.#subject || done < Number(this.#samples.at(-1)?.done)) this.#samples = [];
    this.#subject = subject;
    // A count that has not moved may only be old news: the hub has a new one each second.
    if (done !== this.#samples.at(-1)?.done) this.#samples.push({ done, at });
    while (this.#samples.length > 2 && at - Number(this.#samples[0]?.at) > WINDOW_MS) this.#samples.shift();

    const [first] = this.#samples;
    const last = this.#samples.at(-1);
    if (!first || !last || last.at - first.at < SHORTEST_SPAN_MS) return undefined;
    return ((last.done - first.done) * 1000) / (last.at - first.at);
  }
}
