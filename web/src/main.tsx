import { render } from "preact";

render(<h1>BellTeam</h1>, document.body);
