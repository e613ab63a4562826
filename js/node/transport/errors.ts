/** An error with a code that the engine's classifier knows. */
export function coded(code: string, message: string, options?: ErrorOptions): Error {
  return Object.assign(new Error(message, options), { code });
}

export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null)?.code;
}

/** A network fault as Node's fetch throws it, so that code written for one transport works on the other. */
export function networkError(cause: unknown, inBody = false): TypeError {
  return new TypeError(inBody ? 'terminated' : 'fetch failed', { cause });
}

/** The same bytes would come again, so it is not retried. */
export function badResponse(message: string): Error {
  return coded('FORBEAR_BAD_RESPONSE', message);
}
