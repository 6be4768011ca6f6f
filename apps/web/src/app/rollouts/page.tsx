export { RolloutsPage as default } from "../../rollouts/page.tsx";
