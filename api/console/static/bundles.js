// The list of stored bundles.

import { at, get } from "./api.js";
import { bundleDetail } from "./bundle.js";
import { openBundleForm } from "./bundle_form.js";
import { bundleRow, listBundles } from "./bundle_parts.js";
import { comparison } from "./compare.js";
import { h } from "./dom.js";
import { to } from "./route.js";
import { split } from "./split.js";
import { button, empty, meta } from "./widgets.js";

export function bundlesPage({ trace }) {
  return split({
    name: "Bundles", row: bundleRow, idOf: (b) => b.id, load: listBundles(trace), detail,
    tools: [
      button("Build a bundle", () => openBundleForm({ trace }), { key: "b" }),
      trace && meta(`Trace ${trace}`, h("a", { href: to("bundles") }, "show all")),
    ],
    empty: empty("No bundles yet"),
    blank: empty("What a model was given", "Every bundle is stored. Build one from a query to see what goes in, what stays out, and why."),
  });
}

async function detail(params) {
  const [bundle, other] = await Promise.all([params.id, params.with].map((id) => id && get(at`evidence/bundles/${id}`)));
  return other ? comparison(other, bundle) : bundleDetail(bundle);
}
