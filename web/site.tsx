import { render } from "preact";

render(<a href="catalog.json">catalog.json</a>, document.body);
