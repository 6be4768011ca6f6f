export { LeasesPage as default } from "../../leases/page.tsx";
