export { NeedsYouPage as default } from "../../attention/page.tsx";
