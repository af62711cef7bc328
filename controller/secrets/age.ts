import { Decrypter, Encrypter, generateIdentity, identityToRecipient } from 'age-encryption';

/** An age file in base64, so that it fits on one line of YAML. */
export async function encrypt(value: string, recipients: readonly string[]): Promise<string> {
  const encrypter = new Encrypter();
  for (const recipient of recipients) {
    if (!recipient.startsWith('age1')) throw new Error('a recipient is a public key, and starts with "age1"');
    encrypter.addRecipient(recipient);
  }
  return Buffer.from(await encrypter.encrypt(value)).toString('base64');
}

/** `keyFile` is the text of an identity file, as `age-keygen` writes it. */
export async function decrypt(ciphertext: string, keyFile: string): Promise<string> {
  const decrypter = new Decrypter();
  try {
    for (const identity of keyFile.match(/^\s*AGE-SECRET-KEY-\S+/gm) ?? []) decrypter.addIdentity(identity.trim());
    return await decrypter.decrypt(Buffer.from(ciphertext, 'base64'), 'text');
  } catch {
    // The library's own errors can quote the key.
    throw new Error(
      'an encrypted value could not be opened: it is damaged, or was not encrypted for the given age key',
    );
  }
}

export async function generateKeyFile(): Promise<{ keyFile: string; recipient: string }> {
  const identity = await generateIdentity();
  const recipient = await identityToRecipient(identity);
  return { keyFile: `# public key: ${recipient}\n${identity}\n`, recipient };
}
