// undici's main entry takes five times as long to load as this one class, and sets the process's global dispatcher.
declare module 'undici/lib/dispatcher/client.js' {
  export { Client as default } from 'undici';
}
