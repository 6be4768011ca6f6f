export { HostsPage as default } from "../../hosts/page.tsx";
