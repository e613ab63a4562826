/** Why a run folder cannot be used. */
export type FolderErrorReason = 'in_use' | 'disk_full' | 'not_a_run_folder' | 'newer_format' | 'io_error';

/** A run folder could not be opened or written. What it already holds is intact. */
export class FolderError extends Error {
  override readonly name = 'FolderError';
  readonly reason: FolderErrorReason;

  constructor(reason: FolderErrorReason, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

const FULL: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'a file has reached the largest size allowed',
};

/** Puts a file system's error in the user's terms. Other errors pass unchanged. */
export function folderError(dir: string, cause: unknown): unknown {
  if (!(cause as NodeJS.ErrnoException | undefined)?.syscall) return cause;
  const full = FULL[codeOf(cause) ?? ''];
  return full
    ? new FolderError('disk_full', `cannot write to ${dir}: ${full}. Make room and run again: nothing is lost`, {
        cause,
      })
    : new FolderError('io_error', `cannot use ${dir}: ${(cause as Error).message}`, { cause });
}
