// Text that is fit for a store, a log or an event.

const ERROR_CHARACTERS = 500;

/** Takes the user name and password out of each URL in a text. */
export function withoutPasswords(text: string): string {
  return text.includes('@') ? text.replace(/\/\/[^\s/?#"\\]*@/g, '//') : text;
}

/** Takes the query out of each URL in a text. Those of a sign-in hold passwords, codes and tokens. */
export function withoutQueries(text: string): string {
  return text.replace(/(https?:\/\/[^\s?#;"\\]*)[?#;](?:[^\s"\\]|\\.)*/g, '$1');
}

export function messageOf(error: unknown): string {
  const { message, cause } = Object(error) as Partial<Error>;
  const inner = (Object(cause) as Partial<Error>).message;
  const text =
    typeof message === 'string' ? `${message}${inner && !message.includes(inner) ? `: ${inner}` : ''}` : String(error);
  return withoutPasswords(text).slice(0, ERROR_CHARACTERS);
}
