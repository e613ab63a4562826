// Node's types have no globals of these names, so declarations that used those would need the DOM library.

export type HeadersInit = NonNullable<RequestInit['headers']>;
export type BodyInit = NonNullable<RequestInit['body']>;
