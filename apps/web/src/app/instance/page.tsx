export { InstancePage as default } from "../../instance/page.tsx";
