export const MODULES = {
  module: "A JavaScript file or a package inside the worker's --modules-dir, which gives or takes the rows.",
  options: 'What the module is given. A value at any depth can be { secret: NAME } or { age: CIPHERTEXT }.',
  timeoutSeconds: 'How long a run may wait for the module in all. The default is 600.',
  maxMemoryMb: "The most memory that the module's process may use. The default is 512.",
};
