/** What the exit code says. */
export const EXIT = { done: 0, someFailed: 1, couldNotRun: 2, outOfTime: 3, interrupted: 130 } as const;

/** A mistake that the user can mend. Its message is printed with no stack. */
export class InputError extends Error {
  override name = 'InputError';
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'permission is denied',
};

export function cannotRead(path: string, error: unknown): InputError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new InputError(`cannot read ${path}: ${FILE_PROBLEMS[code] ?? message}`, { cause: error });
}
