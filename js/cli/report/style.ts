export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fbfaf8; --card: #fff; --ink: #1d2329; --soft: #5d6772; --rule: #e2e1dd;
  --ok: #2f8f6b; --limited: #e6a23c; --blocked: #9a5bb5; --server: #d4533b; --network: #3f7fc4; --other: #9aa1a9;
  --login: #d16ba5; --proxy: #8a6d3b;
}
@media (prefers-color-scheme: dark) {
  :root { --page: #14171a; --card: #1c2024; --ink: #e6e8ea; --soft: #9aa4ae; --rule: #2f353b; --ok: #45ad85; --server: #e8705a; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 66rem; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 0 0 .25rem; font-size: 1.1rem; }
h3 { margin: 1.5rem 0 .25rem; font-size: 1rem; }
p { margin: .25rem 0 .75rem; }
.soft, th, .axis, .bar span, .legend, .tiles dt { color: var(--soft); }
section, .tiles div { background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
section { margin-top: 1rem; padding: 1.1rem 1.25rem; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 1rem; margin: 1.25rem 0 0; }
.tiles div { padding: .75rem 1.25rem; }
.tiles dd { margin: 0; font-size: .85rem; color: var(--soft); }
.tiles b { display: block; font-size: 1.7rem; line-height: 1.25; color: var(--ink); }
.tiles .good b { color: var(--ok); }
.tiles .bad b { color: var(--server); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { font-size: .85rem; font-weight: 500; white-space: nowrap; }
th, td { padding: .4rem 1.25rem .4rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
th:last-child, td:last-child { padding-right: 0; }
tbody tr:last-child td { border: 0; }
.figure { text-align: right; white-space: nowrap; }
code, pre { font: .85rem/1.45 ui-monospace, Menlo, Consolas, monospace; }
code.url { display: inline-block; min-width: 12rem; overflow-wrap: anywhere; }
pre { margin: .5rem 0; padding: .75rem; max-height: 22rem; overflow: auto; white-space: pre-wrap; overflow-wrap: anywhere;
  background: var(--page); border: 1px solid var(--rule); border-radius: 6px; }
summary { cursor: pointer; color: var(--soft); font-size: .85rem; overflow-wrap: anywhere; }
.group { padding: .5rem 0; border-top: 1px solid var(--rule); }
.group > summary { font-size: 1rem; }
.group b { color: var(--ink); }
.group table { table-layout: fixed; min-width: 36rem; }
.group td { overflow-wrap: anywhere; }
.group th:nth-child(2) { width: 28%; } .group th:nth-child(3) { width: 5rem; }
.chart { display: flex; gap: .5rem; height: 11rem; margin: 1.25rem 0 2.25rem; font-size: .75rem; }
.axis { display: flex; flex-direction: column; justify-content: space-between; margin: -.55rem 0; text-align: right; }
.bars { flex: 1; display: flex; gap: 1px; border: solid var(--rule); border-width: 1px 0;
  background: linear-gradient(var(--rule), var(--rule)) center / 100% 1px no-repeat; }
.bar { position: relative; flex: 1; min-width: 0; display: flex; flex-direction: column-reverse; }
.bar:hover { background: #8882; }
.bar.marked { border-left: 1px dashed var(--soft); }
.bar i { min-height: 1px; }
.bar span { position: absolute; top: 100%; left: -1px; padding: .3rem 0 0 .25rem; white-space: nowrap; border-left: 1px solid var(--rule); }
.legend { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; margin: 0; font-size: .85rem; }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .35rem; border-radius: 2px; }
i.ok { background: var(--ok); } i.limited { background: var(--limited); } i.blocked { background: var(--blocked); }
i.login { background: var(--login); } i.proxy { background: var(--proxy); }
i.server { background: var(--server); } i.network, i.time { background: var(--network); } i.other { background: var(--other); }
@media (width < 40rem) {
  section, .tiles div { padding-inline: .75rem; }
  .tiles { grid-template-columns: 1fr 1fr; gap: .5rem; }
  .bar:nth-child(even of :has(span)) span { display: none; }
  /* A shadow shows that a table goes on to the right. */
  .scroll { background: linear-gradient(to left, var(--card) 50%, #0000) right / 2rem 100% no-repeat local,
    linear-gradient(to left, #8886, #0000) right / .6rem 100% no-repeat; }
  .group table, .group tbody, .group tr, .group td { display: block; min-width: 0; }
  .group thead { display: none; }
  .group tr { padding: .4rem 0; border-top: 1px solid var(--rule); }
  .group td { padding: 0; border: 0; text-align: left; }
  .group .figure::before { content: "Attempts: "; color: var(--soft); }
}
`;
