export { ActivityPage as default } from "../../activity/page.tsx";
