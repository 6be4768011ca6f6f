export { ProofsPage as default } from "../../proofs/page.tsx";
