// new-jar.js, for a bundle that is to be small. A browser keeps cookies itself, so only a Worker can come here.

export function newJar(): never {
  throw new TypeError('cookies: true needs tough-cookie, which this bundle leaves out. Give a jar as cookies');
}
