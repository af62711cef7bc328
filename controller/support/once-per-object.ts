/** Gives `work` with a memory of its result for each object, for as long as that lives. The objects must never change. */
export function oncePerObject<T extends object, Result>(work: (value: T) => Result): (value: T) => Result {
  const results = new WeakMap<T, Result>();
  return (value) => {
    const result = results.get(value) ?? work(value);
    results.set(value, result);
    return result;
  };
}
